"""What the bot can do. Bookings are kept in memory here; a real bot would reach its database."""

from datetime import date

from turnplan import Refused, tool

SEATS = 20
BOOKINGS: list[tuple[date, int]] = []


def check_seats(day: date, guests: int) -> None:
    """Refuse a day that has too few seats left. The bot then asks for another."""
    taken = sum(seats for booked, seats in BOOKINGS if booked == day)
    if taken + guests > SEATS:
        raise Refused({"en": "We are full that day.", "zh": "那天已经订满了。"}, slot="day")


@tool(writes=True)
def reserve_table(day: date, guests: int) -> dict[str, str]:
    """Book the table. It changes something, so its flow must confirm first."""
    check_seats(day, guests)
    BOOKINGS.append((day, guests))
    return {"id": f"B{1000 + len(BOOKINGS)}"}
