FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --profile dist --package ksleuth

# This image has the zone files that --tz needs for a zone's name.
FROM debian:bookworm-slim
COPY --from=build /source/target/dist/ksleuth /usr/local/bin/
USER 65534:65534
WORKDIR /logs
ENTRYPOINT ["ksleuth"]
CMD ["."]
