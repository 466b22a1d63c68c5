# What the figures of a bike seller mean.
format: 1
fiscal_year_starts: 6 April

terms:
  shop: A place where we sell. The workshop is not one.  # asked about often
  bike sales:
    meaning: Sales of whole bikes, without accessories.
    also: [bike revenue]
    table: sales_all
    sql: sum("Amount (€)") FILTER (Product LIKE '%bike')

tables:
  Book1:
    description: Repairs that we paid for under warranty.
    columns:
      Cost: Parts and labour, without tax.

joins:
  sales_all.Shop code = shops.Shop code: Each sale has one shop.

files:
  Finance/trips *.csv:
    read:
      types: {Trip: text}
  Budget/plan final.xlsx:
    replaces: [Budget/plan*.xlsx]

confirmed:
  What have warranty repairs cost us?:
    sql: |-
      SELECT sum(Cost)
      FROM Book1
    tables:
      Book1:
        columns:
          Cost: number, €
    layouts:
      Workshop/Book1.xlsx:
        read:
          layout:
            - sheet: Sheet1
              header_rows: [3]
  How many receipts last month?:
    sql: SELECT count(*) FROM sales_all WHERE period = '2026-06'
