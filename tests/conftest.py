import os
from pathlib import Path

import pytest
from typer.testing import CliRunner


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real treebanks that SPACY_ENSEMBLE_DATA names."""
    folder = os.environ.get("SPACY_ENSEMBLE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SPACY_ENSEMBLE_DATA does not name a folder of treebanks")
    return Path(folder)


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process; it must exit with `status`."""
    from spacy_ensemble.cli import app

    def run(*arguments, status=0, stdin=None):
        arguments = list(map(str, arguments))
        result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run
