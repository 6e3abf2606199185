"""Zip archives as people make them: with folders, hidden files, and shapefiles in pieces."""

import io
import zipfile
from pathlib import PurePosixPath

from crowdhawkes.errors import InputError

_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


def members_of(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """Its visible files, in order of their paths."""
    members = {PurePosixPath(m.filename): m for m in archive.infolist() if not m.is_dir()}
    if any(member.flag_bits & 1 for member in members.values()):
        raise InputError("It is locked with a password. Unpack it first.")
    return {path: members[path] for path in sorted(members) if not path.name.startswith(".")}


def shapefile_alone(archive: zipfile.ZipFile, shp: PurePosixPath) -> bytes:
    """One shapefile's parts and nothing else, at the top of an archive, where GDAL looks."""
    with zipfile.ZipFile(alone := io.BytesIO(), "w") as repacked:
        for part, member in members_of(archive).items():
            suffix = part.suffix.lower()
            if part.with_suffix("") == shp.with_suffix("") and suffix in _SHAPEFILE_PARTS:
                repacked.writestr(f"layer{suffix}", archive.read(member))
    return alone.getvalue()
