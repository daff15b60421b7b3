# One image for every service. Build it from the repository's root.
FROM python:3.11-slim

RUN useradd --create-home --uid 1000 topline
WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY services services
RUN pip install --no-cache-dir --constraint constraints.txt .

USER topline
WORKDIR /home/topline
ENV PYTHONUNBUFFERED=1 NUMBA_CACHE_DIR=/home/topline/numba
# Compile the sampler now, so that no worker does so when it starts.
RUN topline compose --form verse:2 --seed 0 -o /tmp/first-song.json
EXPOSE 8000
ENTRYPOINT ["topline"]
CMD ["serve", "--host", "0.0.0.0"]
