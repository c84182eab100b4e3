# docker build -t ocelli .
# docker run --gpus all -v ocelli:/var/lib/ocelli -p 127.0.0.1:50051:50051 -p 127.0.0.1:8470:8470 ocelli
#
# Large filter kernels on a GPU need cuFFT, which is large itself: --build-arg CUFFT=yes

ARG CUDA_IMAGE=nvidia/cuda:13.0.1-devel-ubuntu24.04

FROM ${CUDA_IMAGE} AS cuda

FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/install scripts/packages.txt scripts/project.sh scripts/
RUN scripts/install build
COPY --from=cuda /usr/local/cuda/ /usr/local/cuda/
COPY . .
RUN cmake -S . -B build -G Ninja -DOCELLI_CUDA=ON -DOCELLI_ALL_GPUS=ON -DOCELLI_TESTS=OFF -DOCELLI_BENCH=OFF \
    && cmake --build build --parallel "$(nproc)" --target ocelli \
    && install -D --strip build/ocelli /out/bin/ocelli
ARG CUFFT=no
RUN case "$CUFFT" in \
      yes) mkdir /out/lib && cp -P /usr/local/cuda/lib64/libcufft.so.* /out/lib/ ;; \
      no) ;; \
      *) echo "CUFFT must be yes or no" >&2 && exit 1 ;; \
    esac

FROM debian:12-slim
COPY scripts/install scripts/packages.txt scripts/project.sh /tmp/scripts/
RUN /tmp/scripts/install image plugins \
    && rm -r /tmp/scripts /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --groups video --home-dir /var/lib/ocelli --shell /usr/sbin/nologin ocelli \
    && install -d -o ocelli -g ocelli -m 700 /var/lib/ocelli
COPY --from=build /out/ /usr/local/
RUN ldconfig && ocelli --version

# Without `video`, the container gets no libnvcuvid and so no hardware decoding.
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,video,utility
USER 10001
WORKDIR /var/lib/ocelli
VOLUME /var/lib/ocelli
EXPOSE 50051 8470
ENTRYPOINT ["ocelli"]
# A published port reaches only what listens beyond the container's loopback. Whoever can connect has full
# control, so publish these on the host's loopback or behind a proxy.
CMD ["serve", "--state", "/var/lib/ocelli", "--grpc", "0.0.0.0:50051", "--http", "0.0.0.0:8470", "--insecure"]
