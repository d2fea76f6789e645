FROM python:3.12-slim AS build
RUN python -m venv /opt/sepset
ENV PATH=/opt/sepset/bin:$PATH SEPSET_CACHE_DIR=/var/cache/sepset
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
RUN sepset compile

FROM python:3.12-slim
# Redis is for `sepset serve` in a single container. Drawings need a font to size their labels.
RUN apt-get update \
    && apt-get install -y --no-install-recommends redis-server fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 sepset \
    && install -d -o sepset /data
COPY --from=build /opt/sepset /opt/sepset
# Writable, because numba compiles again on a processor unlike the builder's.
COPY --from=build --chown=sepset /var/cache/sepset /var/cache/sepset
ENV PATH=/opt/sepset/bin:$PATH SEPSET_CACHE_DIR=/var/cache/sepset SEPSET_DATA_DIR=/data
USER sepset
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=3m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
ENTRYPOINT ["sepset"]
CMD ["serve", "--host", "0.0.0.0"]
