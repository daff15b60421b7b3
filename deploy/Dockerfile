# One image for every service. Build it from the repository's root.
# PyPI's torch brings CUDA's libraries, so the same image serves a GPU.
FROM python:3.11-slim

RUN useradd --create-home --uid 1000 topline
WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY services services
RUN --mount=type=cache,target=/var/cache/pip \
    pip install --cache-dir /var/cache/pip --constraint constraints.txt .

# A number, since Kubernetes cannot tell that a name is not root.
USER 1000
WORKDIR /home/topline
ENV PYTHONUNBUFFERED=1 NUMBA_CACHE_DIR=/home/topline/numba
# A volume mounted on this folder takes its owner.
RUN mkdir -p -m 700 .topline
# Compile the sampler and the search now, so that no worker does so when it starts.
RUN topline compose --form verse:2 --style learned --seed 0 -o /tmp/first-song.json \
    && topline simulate --trials 2 --rounds 2 --condition Automatic -o /tmp/first-search
EXPOSE 8000
ENTRYPOINT ["topline"]
CMD ["serve", "--host", "0.0.0.0"]
