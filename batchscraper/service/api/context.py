"""How a route gets the folder that is served."""

from typing import Annotated

from fastapi import Depends, Request

from batchscraper.operations.served.folder import ServedFolder


async def _served(request: Request) -> ServedFolder:
    served: ServedFolder = request.app.state.served
    return served


Served = Annotated[ServedFolder, Depends(_served)]
