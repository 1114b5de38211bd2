# From the repository's top: docker build -f docker/Dockerfile -t pgrecall .
FROM python:3.11-slim AS base
ENV PATH=/opt/pgrecall/venv/bin:$PATH HF_HOME=/opt/pgrecall/models

FROM base AS build
WORKDIR /source
COPY . .
# py-rattler only installs the local database, and an image's database lives outside it.
RUN python -m venv /opt/pgrecall/venv \
    && pip install --no-cache-dir -c constraints.txt '.[documents]' \
    && pip uninstall --yes py-rattler setuptools pip
# Models stay in the hub's cache under their own names, so that processes outside the image agree on them.
ARG MODEL=""
ARG RERANK_MODEL=""
RUN python docker/fetch_models.py "$MODEL" "$RERANK_MODEL" \
    && cp docker/probe.py /opt/pgrecall/ \
    && chmod -R a+rX /opt/pgrecall

FROM base
RUN useradd --uid 10001 --no-create-home pgrecall
COPY --from=build /opt/pgrecall /opt/pgrecall
# An empty URL leaves the server to PGHOST and its like, where none at all would ask for the local database.
ENV HF_HUB_OFFLINE=1 PGRECALL_HOST=0.0.0.0 PGRECALL_DATABASE_URL=postgresql://
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["python", "/opt/pgrecall/probe.py"]
ENTRYPOINT ["pgrecall"]
CMD ["serve"]
