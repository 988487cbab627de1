- name: speaks at a new low, and again only at a lower one
  replies: {text: Buy it.}
  runs:
    - at: 2027-01-04 09:00
      sources:
        page: {file: testdata/price-watch/product.html}
      expect: {status: skipped, reason: condition, values: {price: 199}}
    - sources: &low
        page: {items: {title: Kettle, price: 150}}
      expect:
        status: ok
        prompt: {contains: ["Price now: 150", "Lowest of the last 30 days: 199"]}
        sinks:
          phone: {contains: Buy it., title: {equals: "Kettle: 150"}}
    - sources: *low
      expect: {status: skipped, reason: condition}
    - sources:
        page: {items: {title: Kettle, price: 140}}
      expect: {status: ok}

- name: fails when the page has changed
  at: 2027-01-04 09:00
  sources:
    page: {text: <h1>Kettle</h1><p>Sold out</p>}
  expect: {status: failed, alerts: {contains: price}}
