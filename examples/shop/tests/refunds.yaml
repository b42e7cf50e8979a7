tests:
  - name: 退款中途查物流，再回到退款
    turns:
      - user: 我要退款
        asks: order_id
      - user: A1001
        asks: reason
      - user: 帮我查下A2002的快递到哪了
        bot: SF60529947
        flow: request_refund
        asks: reason
        slots: {order_id: A1001}
      - user: 耳机有杂音
        bot: "299.00"
        writes: []
      - tap: 确认
        writes: [submit_refund: {order_id: A1001, reason: 耳机有杂音}]
        bot: R70001
        flow: null

  - name: a corrected order needs a summary of its own
    turns:
      - user: I want my money back
      - card: {type: order, id: A1001}
      - user: it arrived cracked
        asks: confirm
      - user: A1002, not A1001
        bot: [A1002, "208.80"]
        asks: confirm
        writes: []
      - user: "yes"
        writes: [submit_refund: {order_id: A1002}]

  - name: a yes on the next day writes nothing
    turns:
      - user: I want a refund for A1001
      - user: it arrived cracked
        asks: confirm
      - after: 1d
        user: "yes"
        writes: []

  - name: an order that has not arrived cannot be refunded
    turns:
      - user: I want a refund for A2002
        actions: [load_order]
        flow: null

  - name: another customer's order stays hidden
    turns:
      - user: I want a refund for A9009
        bot: can't find order A9009
        not_bot: headphones
        asks: order_id

  - name: a refund of unknown outcome is not called a success
    stubs:
      submit_refund: {raises: The payment service is down.}
    turns:
      - user: I want a refund for A1001
      - user: it arrived cracked
      - user: "yes"
        not_bot: R70001
        asks: retry
