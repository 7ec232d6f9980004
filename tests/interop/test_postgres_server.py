"""The servers that other tests break must break as they say."""

from contextlib import closing

from postgres_server import Postgres, psql


def test_a_commit_outlives_each_end_of_a_server_and_a_promotion():
    with closing(Postgres()) as primary, closing(Postgres()) as standby:
        primary.start()
        standby.follow(primary)
        url = primary.tcp_url(primary.new_login(), others=[standby])
        psql(url, "CREATE TABLE kept (number integer)")
        for end in (primary.stop_immediately, primary.kill):
            psql(url, "INSERT INTO kept VALUES (1)")
            end()
            primary.start()
        psql(url, "INSERT INTO kept VALUES (1)")

        primary.kill()
        standby.promote()

        psql(url, "INSERT INTO kept VALUES (1)")
        assert psql(url, "SELECT count(*) FROM kept") == [("4",)]
