# Laid over compose.yaml, this gives the video workers a GPU. The host needs the NVIDIA Container Toolkit.
services:
  video:
    build: {target: cuda}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
