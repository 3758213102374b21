import sqlite3
from contextlib import closing

from kombu import Connection

from workers import broker


def test_delivered_messages_are_deleted_and_a_damaged_queue_is_replaced(tmp_path):
    file = tmp_path / "queue.sqlite3"
    file.write_text("not a database")
    broker.start_afresh(file, f"sqla+sqlite:///{file}")
    with Connection(f"sqla+sqlite:///{file}") as connection, connection.SimpleQueue("light") as queue:
        for number in range(3):
            queue.put(number)
        assert [queue.get_nowait().payload for _ in range(2)] == [0, 1]
        with closing(sqlite3.connect(file)) as database:
            assert database.execute("SELECT count(*) FROM kombu_message").fetchone() == (1,)
