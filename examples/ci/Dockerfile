# SPDX-License-Identifier: MIT
# From the top of mockgpu's source: docker build -f examples/ci/Dockerfile -t mockgpu .
FROM debian:12 AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
COPY . /src
RUN make -C /src O=/build deb

FROM debian:12
COPY --from=build /build/mockgpu_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/mockgpu_*.deb
WORKDIR /work
