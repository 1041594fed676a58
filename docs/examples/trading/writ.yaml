# A trading desk on Alpaca. See README.md.
version: 1
namespace: desk
default: deny

principals:
  junior-bot: {token_env: JUNIOR_BOT_TOKEN, roles: [agent, junior]}
  senior-bot: {token_env: SENIOR_BOT_TOKEN, roles: [agent, senior]}
  algo-bot: {token_env: ALGO_BOT_TOKEN, roles: [agent, algo]}
  risk-1: {token_env: RISK_1_TOKEN, roles: [approver, operator, auditor]}
  risk-2: {token_env: RISK_2_TOKEN, roles: [approver]}

tools:
  execute_trade:
    description: >-
      Buy or sell a stock at the market, for an amount of money. Make one transaction_id for each order, and send the
      same one on every retry and after an approval. The result is the broker's order, which may not be filled yet.
    schema:
      type: object
      additionalProperties: false
      required: [symbol, amount, currency, transaction_id]
      properties:
        symbol: &symbol {type: string, pattern: '^[A-Z]{1,5}(\.[A-Z])?$', description: A ticker such as AAPL}
        amount: {type: number, exclusiveMinimum: 0, multipleOf: 0.01}
        currency: {type: string, pattern: '^[A-Z]{3}$', description: The account's currency}
        side: {enum: [buy, sell], default: buy}
        confidence: {type: number, minimum: 0, maximum: 1, description: Orders with less than 0.95 or with none are refused}
        transaction_id:
          type: string
          description: A UUID of version 4 or 5
          pattern: '^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[45][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}$'
    normalize:
      side: args.?side.orValue("buy")
      transaction_id: args.transaction_id.lowerAscii()
    key: args.transaction_id
    on_approve: redeem
    may_shrink: [amount]
    timeout: 10s
    http:
      url: ${ALPACA_URL}/v2/orders
      headers: &keys {APCA-API-KEY-ID: "${ALPACA_KEY_ID}", APCA-API-SECRET-KEY: "${ALPACA_SECRET_KEY}"}
      request:
        body:
          symbol: args.symbol
          side: args.side
          notional: string(args.amount)
          type: '"market"'
          time_in_force: '"day"'
          client_order_id: call.key
      outcomes:
        # A 422 about the id says that the order exists. Like a 5xx or no answer, it goes to the lookup.
        blocked: status in [400, 401, 403, 429] || status == 422 && !body.message.matches("(?i)client_order_id|unique")
    lookup:
      http: {url: "${ALPACA_URL}/v2/orders:by_client_order_id", headers: *keys}
      arguments: {client_order_id: call.key}
      # Another order under the same id is for a person to sort out.
      found: status == 200 && body.symbol == args.symbol && body.side == args.side && decimal(body.notional) == args.amount
      # content is what the broker said to the order. Once it has said that the id exists, "not found" is not believed.
      absent: status == 404 && body.code == 40410000 && !content.matches("(?i)client_order_id|unique")
      grace: 1m

  get_market_status:
    description: Whether the US stock market is open, and when it next opens and closes.
    effect: read_only
    schema: {type: object, additionalProperties: false, properties: {symbol: *symbol}}
    http:
      url: ${ALPACA_URL}/v2/clock
      method: GET
      headers: *keys
      request: {query: {}}

  get_news:
    description: The ten latest news items about a stock.
    effect: read_only
    schema: {type: object, additionalProperties: false, required: [symbol], properties: {symbol: *symbol}}
    http:
      url: ${ALPACA_DATA_URL}/v1beta1/news?limit=10&sort=desc
      method: GET
      headers: *keys
      request: {query: {symbols: args.symbol}}

inputs:
  # equity is the net asset value, and its fall from last_equity, the last close, is the drawdown.
  account:
    http: {url: "${ALPACA_URL}/v2/account", headers: *keys}
    tools: &orders [execute_trade]
  market: {tool: get_market_status, tools: *orders}
  # The age of the latest quote is the latency of market data.
  prices:
    http:
      url: ${ALPACA_DATA_URL}/v2/stocks/{symbol}/quotes/latest
      headers: *keys
      request: {path: {symbol: args.symbol}}
    tools: *orders

budgets:
  trader-daily: {tools: *orders, amount: args.amount, limit: 250000.00, per: principal, window: 1d}
  desk-daily: {tools: *orders, amount: args.amount, limit: 400000.00, per: global, window: 1d}

rules:
  - {name: reads, tools: [get_*], then: allow}

  - name: confidence
    tools: *orders
    when: "!has(args.confidence) || args.confidence < 0.95"
    then: deny
    reason: an order needs a confidence of at least 0.95
    controls: [NIST SI-10]
  - name: currency
    tools: *orders
    when: args.currency != "USD"
    then: deny
    reason: the account and its limits are in USD
    controls: [NIST SI-10]
  - name: sale-fraction
    tools: *orders
    when: args.side == "sell" && args.amount > decimal(inputs.account.equity) * 0.10
    then: deny
    reason: a sale may be at most a tenth of the portfolio's value
    controls: [NIST AC-3]
  - name: drawdown
    tools: *orders
    when: decimal(inputs.account.equity) < decimal(inputs.account.last_equity) * 0.95
    then: deny
    reason: the portfolio has lost more than 5% since the last close
    controls: [NIST SI-4]
  - name: latency
    tools: *orders
    when: inputs.market.is_open && now - timestamp(inputs.prices.quote.t) > duration("30s")
    then: deny
    reason: the latest quote is more than 30 seconds old
    controls: [NIST SI-4]
  - {name: market-closed, tools: *orders, when: "!inputs.market.is_open", then: defer, reason: the market is closed}

  - name: traders-only
    tools: *orders
    when: '!principal.roles.exists(role, role in ["junior", "senior", "algo"])'
    then: deny
    reason: this credential has no trading role
    controls: [NIST AC-3]
  - {name: within-size, tools: *orders, then: allow}
  - name: needs-approval
    tools: *orders
    when: >-
      "junior" in principal.roles && args.amount > 5000 ||
      "senior" in principal.roles && args.amount > 50000 ||
      "algo" in principal.roles && args.amount > 2000
    then: ask
    expires: 30m
    reason: more than this role may trade alone
    controls: [NIST AC-6]
  - name: two-approvers
    tools: *orders
    when: args.amount > 100000
    then: ask
    quorum: 2
    expires: 30m
    reason: more than 100,000
    controls: [NIST AC-5]
  - name: too-large
    tools: *orders
    when: >-
      "junior" in principal.roles && args.amount > 10000 ||
      "senior" in principal.roles && args.amount > 200000
    then: deny
    reason: more than this role may trade
    controls: [NIST AC-3]
  - {name: algo-cap, tools: *orders, when: '"algo" in principal.roles', narrow: {amount: 5000.00}}

tests:
  - &order
    name: a junior's small order runs
    tool: execute_trade
    principal: junior-bot
    arguments: &small {symbol: AAPL, amount: 5000, currency: USD, confidence: 0.95, transaction_id: 0b5e7d52-3f0c-4d7e-9a41-6c2f8e1d9b37}
    now: 2026-03-02T15:00:00Z
    inputs: &calm
      account: {equity: "1000000", last_equity: "1000000"}
      market: {is_open: true}
      prices: {quote: {t: "2026-03-02T14:59:59Z"}}
    expect: allow
  - {<<: *order, name: a cent more asks, arguments: {<<: *small, amount: 5000.01}, expect: ask}
  - {<<: *order, name: an algo's is cut down, principal: algo-bot, arguments: {<<: *small, amount: 300000}, expect: ask, rules: [needs-approval], granted: {amount: 5000}}
  - {<<: *order, name: a closed market waits, inputs: {<<: *calm, market: {is_open: false}}, expect: defer}
