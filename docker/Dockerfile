# Targets: cpu, cuda and proxy. The context is the checkout. See docs/production.md.

FROM python:3.14-slim AS packages
# `train` adds what Improve needs, which is several GB.
ARG EXTRAS=""
RUN python -m venv /opt/bellwether
COPY . /source
RUN /opt/bellwether/bin/pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}"

FROM packages AS gpu-packages
RUN /source/docker/use-gpu /opt/bellwether

FROM python:3.14-slim AS base
RUN useradd --uid 1000 --create-home bellwether && install -d -o bellwether -m 700 /data /backups
ENV PATH=/opt/bellwether/bin:$PATH BELLWETHER_HOME=/data BELLWETHER_BACKUP_DIR=/backups PYTHONUNBUFFERED=1
USER 1000
WORKDIR /home/bellwether
EXPOSE 8000
CMD ["bellwether", "serve", "--host", "0.0.0.0"]

FROM caddy:2-alpine AS proxy
RUN chown -R 1000 /data /config
COPY docker/Caddyfile /etc/caddy/Caddyfile
USER 1000

# CUDA and cuDNN come as Python packages, so the host supplies only the driver.
FROM base AS cuda
COPY --from=gpu-packages /opt/bellwether /opt/bellwether
ENV BELLWETHER_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM base AS cpu
COPY --from=packages /opt/bellwether /opt/bellwether
