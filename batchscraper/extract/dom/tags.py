"""What HTML's tags mean for a reader of text."""

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li main menu nav ol p pre section "
    "summary table tbody td tfoot th thead tr ul"
)
BLOCK_TAGS = frozenset([*HEADING_TAGS, *_BLOCKS.split()])
# These end a line too, within a block.
LINE_TAGS = BLOCK_TAGS | {"br", "button"}
_INLINE = (
    "a abbr b bdi br cite code em font i kbd mark q s samp small span strong sub sup time tt u "
    "var wbr"
)
# These stand within a sentence.
INLINE_TAGS = frozenset(_INLINE.split())
FIELD_TAGS = ("input", "textarea")
_TEXTLESS = (
    "script style template svg canvas iframe object embed video audio select datalist link meta "
    "title map rp rt noembed"
)
# What they hold is code, data, a fallback or a list of choices.
TEXTLESS_TAGS = tuple(_TEXTLESS.split())
