"""The base classes of request models, with the fields that the declared options give."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, create_model, model_validator

from batchscraper.model.options import READING_OPTIONS, options_with
from batchscraper.model.traits import Trait
from batchscraper.service import params


class Strict(BaseModel):
    """A request model that refuses unknown fields."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )
    # Olostep's options that we cannot honour, each with what to do instead.
    unsupported: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _refuse_unsupported(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("it must be a JSON object")
        for name, advice in cls.unsupported.items():
            if given.get(name):
                raise ValueError(f"the option {name} is not supported; {advice}")
        return {name: value for name, value in given.items() if name not in cls.unsupported}


def _with_options(names: Iterable[str]) -> type[Strict]:
    """A base class with a field for each of these options."""
    fields: Any = {name: (kind, None) for name, kind in params.option_params(names).items()}
    model: type[Strict] = create_model("Options", __base__=Strict, **fields)
    return model


if TYPE_CHECKING:

    class ReadingFields(Strict):
        """The reading options that are open to callers."""

    class CallerFields(Strict):
        """All the options that are open to callers."""

    class BudgetFields(Strict):
        """The options that only a batch takes."""

else:
    ReadingFields = _with_options(n for n in READING_OPTIONS if n in options_with(Trait.CALLER))
    CallerFields = _with_options(options_with(Trait.CALLER))
    BudgetFields = _with_options(options_with(Trait.BUDGET))
