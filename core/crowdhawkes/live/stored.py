"""Frozen records that are stored and sent as compressed JSON."""

import gzip
from functools import lru_cache
from typing import Self

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def pack(self) -> bytes:
        return gzip.compress(self.model_dump_json().encode(), compresslevel=6, mtime=0)

    @classmethod
    @lru_cache(maxsize=8)
    def unpack(cls, packed: bytes) -> Self:
        return cls.model_validate_json(gzip.decompress(packed))
