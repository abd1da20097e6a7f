"""The adapter: the only code that uses graphiti-core."""

import os

# On import, Graphiti would read whatever .env file lies above it; later it would phone home.
os.environ["PYTHON_DOTENV_DISABLED"] = "1"
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"

from teamlore_graph.graphiti.episodes import create_indexes, write_episodes
from teamlore_graph.graphiti.llm import enrich

__all__ = ["create_indexes", "enrich", "write_episodes"]
