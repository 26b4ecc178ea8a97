"""The zip archive of an Office file."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Iterator

from tilmach_common import limits
from tilmach_formats.document import Upload

_BLOCK = 1 << 20


@contextlib.contextmanager
def office_file(upload: Upload, kind: str) -> Iterator[io.BytesIO]:
    """Refuses an archive that unpacks past the limit, and names the file if it cannot be read."""
    try:
        with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
            if sum(each.file_size for each in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
                limit = limits.MAX_UNPACKED_BYTES >> 20
                raise upload.error(f"it unpacks to more than the limit of {limit} MiB")
            for member in archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile
                # Read in blocks, a member that understates its size fails its checksum in time.
                with archive.open(member) as stream:
                    while stream.read(_BLOCK):
                        pass
        yield io.BytesIO(upload.data)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        SyntaxError,
        TypeError,
        ValueError,
        AttributeError,
    ):
        raise upload.error(f"this is not a {kind} file, or it is damaged or encrypted") from None
