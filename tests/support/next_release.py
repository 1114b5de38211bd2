"""A copy of pgrecall with one more revision, whose files a test may change."""

import shutil
from pathlib import Path

from pgrecall.database import scripts

from .deployment import Deployment

_ROOT = Path(__file__).parents[2]


class NextRelease:
    def __init__(self, folder, revision_sql):
        self.package = folder / "pgrecall"
        for source, target in (("service/pgrecall", ""), ("sql", "sql"), ("migrations", "migrations")):
            shutil.copytree(_ROOT / source, self.package / target)
        (self.package / "migrations/versions/9000_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9000', '{scripts.head_revision()}'\n"
            f"def upgrade(): op.execute({revision_sql!r})\n"
        )

    def edit(self, file, old, new):
        source = (self.package / file).read_text()
        assert old in source, (file, old)
        (self.package / file).write_text(source.replace(old, new, 1))

    def on(self, deployment, **settings):
        return _Running(self.package.parent, deployment.url, **settings)


class _Running(Deployment):
    def __init__(self, folder, url, **settings):
        super().__init__(url, **settings)
        self._folder = folder

    def environment(self, **settings):
        return {**super().environment(**settings), "PYTHONPATH": str(self._folder)}
