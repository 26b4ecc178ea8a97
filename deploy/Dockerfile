# A target for each service, and one for training. Build from the repository's root:
#   docker build --file deploy/Dockerfile --target decoder --tag tilmach-decoder .

# Any image with apt whose python3 is 3.11 or newer.
ARG BASE=debian:bookworm-slim

FROM $BASE AS python
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3 libstdc++6 libgomp1 ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin tilmach
ENV PATH=/opt/tilmach/bin:$PATH LANG=C.UTF-8

FROM python AS builder
RUN apt-get update \
 && apt-get install --yes --no-install-recommends g++ make python3-dev python3-venv \
 && python3 -m venv /opt/build \
 && /opt/build/bin/pip install --no-cache-dir 'pip>=25.1' \
 && python3 -m venv --without-pip /opt/tilmach
WORKDIR /source
COPY pyproject.toml constraints.txt ./
ENV INSTALL="/opt/build/bin/pip --python /opt/tilmach install --no-cache-dir --constraint constraints.txt"

# Tilmach alone. Every image takes it last, so a change to it installs no other package again.
FROM builder AS tilmach
COPY . .
RUN $INSTALL --no-deps .

# The groups are in pyproject.toml.
FROM builder AS packages
RUN $INSTALL --group service

FROM packages AS segmenter-packages
RUN $INSTALL --group segmenter

FROM packages AS gateway-packages
RUN $INSTALL --group gateway

FROM gateway-packages AS train-packages
RUN $INSTALL --group training

FROM packages AS pretrained-packages
RUN $INSTALL --group pretrained

FROM packages AS chat-packages
RUN $INSTALL --group chat

FROM packages AS torch-packages
# PyPI's own build is the one for a GPU, and is gigabytes larger.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN $INSTALL --no-deps --index-url "$TORCH_INDEX" torch

FROM torch-packages AS lm-packages
RUN $INSTALL --group lm

FROM torch-packages AS recognizer-packages
RUN $INSTALL --group recognizer

FROM packages AS seq2seq-packages
RUN $INSTALL --group seq2seq

FROM python AS service
USER 10001
EXPOSE 50051 50050 9090
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
  CMD ["python", "-m", "tilmach_common.rpc.probe", "127.0.0.1:50050"]

FROM service AS segmenter
COPY --from=segmenter-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "segmenter", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

FROM service AS decoder
COPY --from=packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "decoder", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model", "--system=stem"]

FROM service AS combiner
COPY --from=packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "combiner", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

FROM service AS pretrained
COPY --from=pretrained-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "pretrained", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

FROM service AS chat
COPY --from=chat-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "chat", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

FROM service AS lm
# Or, on a GPU, PyTorch would compile kernels as it runs, and the image has no compiler.
ENV TORCH_DISABLE_NATIVE_JIT=1
COPY --from=lm-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "lm", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

FROM service AS seq2seq
COPY --from=seq2seq-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "seq2seq", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

# It holds python-bidi, soxr, libsndfile and OpenCV's FFmpeg, which are under the LGPL.
FROM service AS recognizer
ARG TESSERACT="tesseract-ocr-uig tesseract-ocr-mon"
USER root
RUN apt-get update \
 && apt-get install --yes --no-install-recommends tesseract-ocr $TESSERACT \
 && rm -rf /var/lib/apt/lists/*
USER 10001
ENV TORCH_DISABLE_NATIVE_JIT=1 HF_HUB_OFFLINE=1
COPY --from=recognizer-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
ENTRYPOINT ["tilmach", "serve", "recognizer", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model"]

# It holds psycopg, which is under the LGPL: unchanged, and as a package that can be replaced.
FROM service AS gateway
COPY --from=gateway-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
USER root
# Open to its group, so that the container can also run as the owner of a private model.
RUN install --directory --owner=10001 --group=10001 --mode=770 /state
USER 10001
VOLUME /state
# A large upload waits in a file with no name.
ENV TMPDIR=/state
ENV TILMACH_STATE=/state
EXPOSE 5000
ENTRYPOINT ["tilmach", "serve", "gateway", "--host=0.0.0.0", "--health-port=50050", "--metrics-port=9090"]
CMD ["--model=/model", "--services={service}:50051"]

# It holds the word aligner, which is under the GPL.
FROM python AS train
COPY --from=train-packages /opt/tilmach /opt/tilmach
COPY --from=tilmach /opt/tilmach /opt/tilmach
COPY examples/demo /opt/demo
USER 10001
WORKDIR /work
ENTRYPOINT ["tilmach", "train"]
