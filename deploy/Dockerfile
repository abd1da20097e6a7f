# One image for the API and the workers. Neo4j and Redis are not in it: see compose.yaml.
# From the repository's root: docker build --file deploy/Dockerfile .
FROM python:3.11-slim-trixie AS base

FROM base AS wheel
WORKDIR /src
COPY . .
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /dist .

FROM base AS installed
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/teamlore
WORKDIR /src
RUN pip install --no-cache-dir uv==0.13.15 && uv venv "$VIRTUAL_ENV"
# The dependencies come first, so that a change to the code does not fetch them again.
COPY pyproject.toml constraints.txt ./
RUN uv pip install --torch-backend cpu --constraints constraints.txt --requirements pyproject.toml
COPY --from=wheel /dist /dist
RUN uv pip install --no-deps /dist/*.whl

FROM base
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/cache/teamlore teamlore \
    && install -d -o teamlore -g teamlore -m 700 /var/cache/teamlore /var/backups/teamlore
COPY --from=installed /opt/teamlore /opt/teamlore
ENV PATH=/opt/teamlore/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    HF_HOME=/var/cache/teamlore/huggingface \
    TEAMLORE_CACHE_DIR=/var/cache/teamlore \
    TEAMLORE_BACKUP_DIR=/var/backups/teamlore
USER 10001:10001
EXPOSE 7420
CMD ["teamlore", "api", "--host", "0.0.0.0"]
