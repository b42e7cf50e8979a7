# A small restaurant's assistant. `turnplan check` finds faults in this file, and `turnplan test` runs tests/.
name: {en: the restaurant's assistant, zh: 餐厅小助手}
languages: [en, zh]
timezone: UTC

flows:
  book_table:
    name: {en: book a table, zh: 订位}
    description: Reserve a table at the restaurant.
    examples:
      en: [book a table, I'd like to make a reservation, do you have a table free, reserve a table,
           can I book for dinner, I want a table]
      zh: [我要订位, 预订餐位, 我想订个位子, 帮我订一桌, 还有位子吗, 我想预约晚餐]
    slots:
      guests: {type: integer, min: 1, max: 12, units: [people, guests, 位, 人]}
      day: {type: date, min: today}
    steps:
      - collect: guests
        ask: {en: For how many people?, zh: 请问几位？}
      - collect: day
        ask: {en: On which day?, zh: 请问哪天来？}
      - action: check_seats          # a function in actions.py; its arguments are the slots of the same name
      - confirm:
          en: "Book a table for {{ guests }} on {{ shown.day }}?"
          zh: "为您预订{{ shown.day }}的{{ guests }}人桌，可以吗？"
      - action: reserve_table
        into: booking
      - say:
          en: "It's booked. Your reference is {{ booking.id }}."
          zh: "订好了，预订号是{{ booking.id }}。"

knowledge:
  opening_hours:
    name: {en: opening hours, zh: 营业时间}
    description: When the restaurant is open.
    examples:
      en: [when are you open, what are your opening hours, what time do you close, are you open on Sunday]
      zh: [几点开门, 营业时间, 几点关门, 周日营业吗]
    answer: {en: "We are open every day, from noon to 10 pm.", zh: 我们每天中午12点到晚上10点营业。}

  house_rules:
    name: {en: parking and pets, zh: 停车和宠物}
    description: Parking, pets and other practical matters.
    examples:
      en: [where can I park, is there parking, can I bring my dog, are pets allowed]
      zh: [哪里可以停车, 有停车位吗, 可以带狗吗, 能带宠物吗]
    documents: knowledge/restaurant.md
