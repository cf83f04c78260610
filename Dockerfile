# The same files as `make image` packs, from Debian 12's libraries whatever the host.
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/install-packages.sh scripts/
RUN scripts/install-packages.sh build image
COPY . .
RUN make && scripts/image-root.sh build/slark-operator /image

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV PATH=/usr/bin GLIBC_TUNABLES=glibc.malloc.tcache_max=128
WORKDIR /var/lib/slark-operator
EXPOSE 8080
ENTRYPOINT ["/usr/bin/slark-operator"]
CMD ["run", "--listen=:8080"]
