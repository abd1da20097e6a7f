"""Where a local server keeps the files that the client looks for."""

from pathlib import Path

import platformdirs

ADMIN_TOKEN_FILE = "admin.token"
SERVER_URL_FILE = "server.url"
LISTENING_FILE = "run/listening.url"
DEFAULT_PORT = 7420


def default_data_folder() -> Path:
    return platformdirs.user_data_path("teamlore", appauthor=False)
