from datetime import timedelta

from django.utils import timezone

from farm.footage.cameras.models import Camera
from tests.farm.footage.building import add_clip


def test_metrics_need_a_token_and_give_the_backlog_and_each_cameras_lag(client, api_for, reader):
    add_clip(duration=120, analysed_to=45)
    now = timezone.now()
    Camera.objects.create(
        name='Barn "1"\n', enabled_at=now - timedelta(days=1), analysed_at=now - timedelta(hours=1)
    )
    assert client.get("/metrics").status_code == 401
    text = api_for(reader).get("/metrics").text
    assert "\nbellwether_backlog_seconds 75.0\n" in text
    assert '\nbellwether_camera_lag_seconds{camera="Barn \\"1\\"\\n"} 36' in text
    assert '\nbellwether_deliveries{channel="webhook",status="failed"} 0.0\n' in text
