"""What a resident's device sends, which is all that the server ever learns from it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from crowdhawkes.live.privacy import MAX_WORDS


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    checkout: str = Field(max_length=64, description="The id of the checkout that was used.")
    cell: int = Field(ge=0, description="The cell that it happened in.")
    topic: int = Field(ge=0, description="A position in the checkout's topics, from 0.")
    words: list[Annotated[str, Field(max_length=64)]] = Field(
        max_length=MAX_WORDS, description="Up to three different words from that topic's list."
    )
    id: str = Field(
        pattern="^[0-9a-f-]{32,36}$",
        description="32 random hex digits, or a UUID. Send it again with a retry, and the report "
        "counts once.",
    )
