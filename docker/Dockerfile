# From the top of the checkout: docker build -f docker/Dockerfile -t skep .
# The image has no PostgreSQL of its own, so give it SKEP_POSTGRES.

# Debian's archive keeps only the newest version of a package, so a pinned one would soon be gone.
# hadolint global ignore=DL3008

FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/packages/build.txt /tmp/build.txt
RUN apt-get update \
    && sed -E '/^(#|postgresql$)/d' /tmp/build.txt >/tmp/wanted.txt \
    && xargs -a /tmp/wanted.txt apt-get install -y --no-install-recommends \
    && rm -rf /var/lib/apt/lists/*
COPY . /src
# dpkg-shlibdeps names the packages of the libraries that the binary needs. It wants a debian/control to exist.
RUN cmake -S . -B /build -G Ninja \
    && cmake --build /build --target skep \
    && strip /build/skep \
    && mkdir debian && touch debian/control \
    && dpkg-shlibdeps -O /build/skep >/build/libraries

FROM debian:12-slim
COPY --from=build /build/libraries /tmp/libraries
RUN apt-get update \
    && apt-get satisfy -y --no-install-recommends ca-certificates curl "$(cut -d = -f 2- /tmp/libraries)" \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /tmp/libraries \
    && groupadd --gid 9083 skep \
    && useradd --uid 9083 --gid 9083 --no-log-init --home-dir /var/lib/skep --create-home --skel /dev/null skep
COPY --from=build /build/skep /usr/local/bin/skep

USER 9083:9083
ENV SKEP_THRIFT=0.0.0.0:9083 SKEP_HTTP=0.0.0.0:9080 SKEP_WAREHOUSE=/var/lib/skep/warehouse
EXPOSE 9083 9080
HEALTHCHECK --interval=10s --timeout=5s --start-period=1m \
    CMD ["sh", "-c", "curl -fsS --noproxy '*' http://127.0.0.1:${SKEP_HTTP##*:}/health"]
ENTRYPOINT ["skep"]
CMD ["serve"]
