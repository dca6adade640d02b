"""Zip and tar archives, unpacked so that they can be read as folders."""

import shutil
import zlib
lazy import tarfile
lazy import zipfile

from sawe.files.streams import extension_of, name_of, open_binary


def is_bundle(path: str) -> bool:
    """By its extension."""
    return extension_of(path) in (".zip", ".tar", ".tgz")


def unpack(path: str, folder: str) -> None:
    """Put its plain files into `folder`, and nowhere else, unless they would fill the disk."""
    room = shutil.disk_usage(folder).free * 0.9

    def claim(n_bytes: int) -> None:
        nonlocal room
        if (room := room - n_bytes) < 0:
            raise OSError(f"{name_of(path)} is too large to unpack; set TMPDIR to a folder with more room")

    def plain_file(member: tarfile.TarInfo, target: str) -> tarfile.TarInfo | None:
        claim(member.size)
        return tarfile.data_filter(member, target) if member.isfile() or member.islnk() else None

    with open_binary(path) as file:
        try:
            if extension_of(path) == ".zip":
                with zipfile.ZipFile(file) as bundle:
                    claim(sum(member.file_size for member in bundle.infolist()))
                    bundle.extractall(folder)
            else:
                with tarfile.open(fileobj=file, mode="r|*") as stream:
                    stream.extractall(folder, filter=plain_file)
        except (zipfile.BadZipFile, tarfile.TarError, RuntimeError, zlib.error) as error:
            raise ValueError(f"cannot unpack {name_of(path)} ({error}); unpack it yourself") from None
