FROM python:3.12-slim-bookworm AS build
RUN python -m venv /opt/sepset
ENV PATH=/opt/sepset/bin:$PATH SEPSET_CACHE_DIR=/var/cache/sepset
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
# numba makes its files for their owner alone, and the image may run as any user.
RUN sepset compile && chmod -R a+rX /var/cache/sepset

FROM python:3.12-slim-bookworm
# Redis is for `sepset serve` in a single container. The font and the libraries are for Graphviz.
RUN apt-get update \
    && apt-get install -y --no-install-recommends redis-server fonts-dejavu-core \
        libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 sepset \
    && install -d -m 1777 /data
COPY --from=build /opt/sepset /opt/sepset
COPY --from=build /var/cache/sepset /var/cache/sepset
ENV PATH=/opt/sepset/bin:$PATH SEPSET_CACHE_DIR=/var/cache/sepset SEPSET_DATA_DIR=/data
# The one folder that must be writable. Python keeps temporary files here if /tmp is not.
VOLUME /data
WORKDIR /data
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=5m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
ENTRYPOINT ["sepset"]
CMD ["serve", "--host", "0.0.0.0"]
