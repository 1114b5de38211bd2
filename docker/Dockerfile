# From the repository's top: docker build -f docker/Dockerfile -t pgrecall .
FROM python:3.11-slim AS base
ENV PATH=/opt/pgrecall/venv/bin:$PATH HF_HOME=/opt/pgrecall/models

FROM base AS build
WORKDIR /source
COPY . .
# py-rattler only installs the local database, and an image's database lives outside it.
RUN python -m venv /opt/pgrecall/venv \
    && pip install --no-cache-dir -c constraints.txt . \
    && pip uninstall --yes py-rattler setuptools pip
# It stays in the hub's cache under its own name, so that processes outside the image agree on the model.
ARG MODEL=Xenova/all-MiniLM-L6-v2
RUN python -c 'import sys; from pgrecall.models.local import LocalEmbedder; LocalEmbedder(sys.argv[1])' "$MODEL" \
    && python -c 'from pgrecall.models.pair_model import PairModel; from pgrecall.settings import PAIR_MODEL; PairModel(PAIR_MODEL)' \
    && chmod -R a+rX /opt/pgrecall

FROM base
RUN useradd --uid 10001 --no-create-home pgrecall
COPY --from=build /opt/pgrecall /opt/pgrecall
# An empty URL leaves the server to PGHOST and its like, where none at all would ask for the local database.
ENV HF_HUB_OFFLINE=1 PGRECALL_HOST=0.0.0.0 PGRECALL_DATABASE_URL=postgresql://
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:${PGRECALL_PORT:-8000}/readyz')"
ENTRYPOINT ["pgrecall"]
CMD ["serve"]
