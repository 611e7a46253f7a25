FROM python:3.11-slim

WORKDIR /opt/serpmart
COPY constraints.txt pyproject.toml README.md LICENSE ./
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode --constraints constraints.txt \
        --requirements pyproject.toml --extra mysql --extra postgres --extra s3

COPY dags dags
COPY dbt_project dbt_project
COPY examples examples
COPY expectations expectations
COPY include include
RUN uv pip install --system --no-cache --compile-bytecode --no-deps .

# The container runs as the owner of the mounted workspace, who has no account in the image.
ENV SERPMART_WORKSPACE=/workspace HOME=/tmp USER=serpmart
USER nobody
WORKDIR /workspace
CMD ["serpmart", "--help"]
