"""Tells the web processes, through the channel layer if there is one, to look at the alerts now."""

import asyncio
import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

GROUP = "alerts"


def wake_sockets() -> None:
    async def send() -> None:
        if layer := get_channel_layer():
            await asyncio.wait_for(layer.group_send(GROUP, {"type": "alerts.changed"}), 1)

    try:
        async_to_sync(send)()
    except Exception as error:  # each layer raises errors of its own
        logger.info("Sockets will find the alert at their next look: %s", error)
