import io
import zipfile

import pytest

from tetrace.formats.movies import read_movie


def _zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Save text, bytes or a zip's members under a name that says nothing, and give the path."""
    path = tmp_path_factory.mktemp("formats") / "input.dat"

    def save(content):
        content = _zipped(content) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read(saved):
    return lambda content, **options: read_movie(saved(content), **options)
