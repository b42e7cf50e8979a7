now: 2030-03-04 10:00
tests:
  - name: a table is booked after a yes
    turns:
      - user: book a table
        asks: guests
      - user: four
        asks: day
      - user: tomorrow
        bot: Book a table for 4
        writes: []
      - user: "yes"
        writes: [reserve_table: {guests: 4, day: 2030-03-05}]
        bot: B1001

  - name: a full day is asked for again
    stubs:
      check_seats: {refuses: 那天已经订满了。, slot: day}
    turns:
      - user: 我要订位
      - user: 两位
      - user: 明天
        bot: 订满了
        asks: day

  - name: questions are answered
    turns:
      - user: when are you open
        bot: from noon
      - user: can I bring my dog
        bot: terrace
