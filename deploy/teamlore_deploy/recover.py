"""`teamlore recover`: lets whoever can read the server's files become an administrator."""

import sys
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from teamlore_core.errors import Unavailable
from teamlore_core.models.accounts import descendants
from teamlore_core.settings import Settings
from teamlore_deploy.data_folder import DataFolder
from teamlore_engine.accounts.users import appoint_administrator
from teamlore_graph.database import Database
from teamlore_graph.schema import migrate
from teamlore_graph.store import users


def recover(settings: Settings, data: Path, user: str) -> str:
    """Make the user an administrator and return their new token, which also goes in the folder."""
    folder = DataFolder(data)
    if not settings.neo4j_uri:
        uri = folder.running_neo4j_uri()
        if uri is None:
            raise Unavailable(f"No server is running on {folder.path}. Start it, or pass --data.")
        settings = replace(settings, neo4j_uri=uri, neo4j_password=folder.password("neo4j"))
    with closing(Database(settings)) as database:
        migrate(database, settings.backup_dir or str(folder.backups))
        with database.changing_accounts() as view:
            token, secret = appoint_administrator(view, user)
            issued = descendants(token.id, users.tokens(view, None))
    if folder.running_neo4j_uri() == settings.neo4j_uri:
        folder.write_admin_token(secret)
    if issued:
        print(
            f"The earlier secret has ended. The tokens issued with it ({len(issued)}) still work. "
            f"If it was stolen, end them with `teamlore token revoke {token.id}`, and then run "
            "`teamlore recover` again.",
            file=sys.stderr,
        )
    return secret
