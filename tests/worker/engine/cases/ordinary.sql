-- Each must give plain DuckDB's column names and rows, with its evidence and exact arithmetic intact.

-- Stars and whole rows, where a hidden column would show
SELECT * FROM orders WHERE amount > 100
SELECT o FROM orders o WHERE id < 3
SELECT count(o), count(o.*), sum(amount) FROM orders o WHERE amount > 1
SELECT a.*, b.amount FROM orders a JOIN orders b USING (id)
SELECT * FROM orders JOIN products USING (product)
SELECT * FROM orders FULL JOIN products USING (product)
SELECT * FROM orders NATURAL JOIN (SELECT region, avg(amount) AS typical FROM orders GROUP BY 1)
SELECT * FROM orders SEMI JOIN products USING (product)
SELECT * FROM orders POSITIONAL JOIN (SELECT range AS n FROM range(24))
SELECT * FROM orders t(a, b) WHERE a > 3 ORDER BY b
SELECT * REPLACE (amount * 2 AS amount) FROM orders ORDER BY amount
SELECT * EXCLUDE (amount) RENAME (region AS area) FROM orders WHERE quantity > 2 ORDER BY area
SELECT orders.* FROM orders WHERE orders.amount > 5 ORDER BY ALL
SELECT COLUMNS('^(id|day)$'), * LIKE 'reg%' FROM orders WHERE id > 20
SELECT max(COLUMNS(*)) FROM orders WHERE id > 2
SELECT #2, sum(#5) FROM orders WHERE #5 > 1 GROUP BY #2
SELECT s.* FROM (SELECT {'a': amount} AS s FROM orders WHERE amount > 1)
SELECT unnest({'a': amount, 'b': 1}), region FROM orders WHERE amount > 1 ORDER BY 3
SELECT unnest({'a': sum(amount), 'b': 1}) AS parts, sum(quantity) FROM orders
FROM ORDERS SELECT "Orders".region WHERE amount > 5
TABLE orders

-- CTEs that are read more than once
WITH t(a, b) AS (SELECT region, sum(amount) FROM orders GROUP BY 1) SELECT * FROM t x JOIN t y ON x.b < y.b
WITH t AS (SELECT region, sum(amount) AS s FROM orders GROUP BY 1) SELECT x.s, y.* FROM t x, t y
WITH t AS (SELECT region, sum(amount) AS s FROM orders GROUP BY 1) SELECT s FROM t WHERE (region, s) IN (FROM t)
WITH t AS (SELECT region, sum(amount) AS s FROM orders GROUP BY 1) SELECT s, (SELECT max(t::VARCHAR) FROM t) FROM t
WITH t AS (FROM orders WHERE amount > 1) SELECT count(*), (SELECT count(*) FROM (DESCRIBE t)) FROM t
WITH t AS (FROM orders WHERE amount > 1) SELECT count(*), (SELECT count(*) FROM (FROM t UNION FROM t)) FROM t
WITH orders AS (FROM orders WHERE status = 'paid') SELECT avg(amount) FROM orders
WITH unused AS (SELECT avg(price) FROM products) SELECT count(*) FROM orders
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 6) SELECT avg(n), median(n) FROM r

-- Groups
SELECT DISTINCT ON (region) * FROM orders ORDER BY region, id DESC
SELECT DISTINCT sum(quantity) > 10 FROM orders GROUP BY region
SELECT region, unnest([1, 2]), sum(amount) FROM orders WHERE amount > 1 GROUP BY 1
SELECT avg(amount) AS amount FROM orders GROUP BY region HAVING round(avg(amount)) > 100 ORDER BY amount
SELECT region, avg(amount) AS a, round(a, 1) AS b, b * 2 FROM orders GROUP BY 1 HAVING b > 50
SELECT round(amount / 100), count(*) FROM orders o GROUP BY round(o.amount / 100) HAVING round(amount / 100) > 1
SELECT floor(log(amount)), count(*) FROM orders o WHERE amount > 0 GROUP BY floor(log(o.amount))
SELECT amount * 2 AS twice, count(*) FROM orders WHERE twice > 1000 GROUP BY twice
SELECT 1 FROM orders HAVING count(*) > 1
SELECT 1 FROM orders WHERE id > 3 GROUP BY ()
SELECT 1 FROM orders WHERE id > 99 GROUP BY ALL
SELECT region, grouping(region), avg(amount) FROM orders WHERE amount > 1 GROUP BY CUBE (region, status)
SELECT region, max(amount, 2), arg_max(id, amount), list(amount ORDER BY id), corr(amount, id) FROM orders GROUP BY 1
SELECT count(), count(1), count(*) FILTER (amount > 5), sum(1), string_agg(product ORDER BY id) FROM orders
SELECT avg(NULL), median(NULL), round(NULL, 2), avg(true::INT), sum(amount > 1), sum(NULL) FROM orders
SELECT avg(amount ORDER BY id), median(DISTINCT quantity), avg(DISTINCT quantity) FILTER (amount > 1) FROM orders
SELECT avg(day), median(day), avg(day - DATE '2020-01-01'), amount.avg(), avg(COLUMNS('quantity')) FROM orders
SELECT "avg(amount)" FROM (SELECT avg(amount) FROM orders)

-- Windows and subqueries
SELECT region, sum(amount) / sum(sum(amount)) OVER (), avg(sum(amount)) OVER () AS total FROM orders GROUP BY region
SELECT avg(amount) OVER w, sum(amount / 2) OVER w FROM orders WINDOW w AS (ORDER BY round(amount / 7), id)
SELECT median(quantity) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) FROM orders
SELECT * FROM orders QUALIFY row_number() OVER (PARTITION BY region ORDER BY id) = 1
SELECT lag(avg(amount), 1, 0) OVER (ORDER BY region), avg(amount) * avg(quantity) FROM orders GROUP BY region
SELECT id, (SELECT round(avg(b.amount / b.quantity), 1) FROM orders b WHERE b.region = a.region) FROM orders a
SELECT * FROM orders a, LATERAL (SELECT avg(amount), round(a.amount / 7, 1) FROM orders b WHERE b.region = a.region)
SELECT sum(twice) FROM orders a, (SELECT a.amount * 2 AS twice) WHERE twice > 100
WITH t AS (SELECT amount x, quantity n, id total FROM orders) SELECT x / n > (SELECT avg(x / n) FROM t), avg(total) OVER () FROM t
SELECT a.id, b.id FROM orders a ASOF JOIN orders b ON a.id / 2 > b.id / 1

-- Set operations, pivots and generators
SELECT sum(quantity) FROM orders UNION ALL SELECT avg(quantity) FROM orders ORDER BY sum(quantity)
(SELECT region, count(*) FROM orders GROUP BY 1 ORDER BY 1 LIMIT 2) UNION ALL (SELECT 'all', avg(amount) FROM orders)
SELECT region, sum(amount) AS s FROM orders GROUP BY 1 UNION ALL BY NAME SELECT avg(amount) AS s FROM orders
SELECT region FROM orders EXCEPT ALL SELECT region FROM orders WHERE amount > 100
SELECT amount FROM orders INTERSECT SELECT avg(amount) FROM orders GROUP BY id
PIVOT orders ON status IN ('paid', 'open') USING round(avg(amount) / 7, 1), median(quantity) GROUP BY region
SELECT avg(paid) FROM (PIVOT orders ON status IN ('paid') USING sum(amount) GROUP BY region)
SELECT avg(v), median(v) FROM (UNPIVOT (SELECT id, quantity FROM orders) ON id, quantity INTO NAME k VALUE v)
SELECT d::DATE, count(id) FROM generate_series(DATE '2024-01-01', DATE '2024-06-01', INTERVAL 1 MONTH) t(d) LEFT JOIN orders ON date_trunc('month', day) = d GROUP BY 1
SELECT word, count(*) FROM orders, unnest(string_split(product, ' ')) u(word) GROUP BY ALL
VALUES (1, 'a'), (2.5, 'b')
DESCRIBE products

-- Expressions
SELECT day + (id / 7)::INT, day + INTERVAL (amount / 100) DAY, avg(quantity) OVER () * INTERVAL 1 DAY FROM orders
SELECT (day::TIMESTAMP - TIMESTAMP '2024-01-01') / 2 > INTERVAL 30 DAY, avg(to_days(id::INT) / 2) OVER () FROM orders
SELECT id / 2 IN (1.5, NULL), id / 2 BETWEEN '1' AND 5, CASE id / 2 WHEN 0.5 THEN 'a' END, id // 3 FROM orders
SELECT round(amount / 7, quantity::INT % 3), round(amount / 7, -1), trunc(amount / 7, 1), ceil(amount / 7) FROM orders
SELECT printf('%5.1f%% %s %d', amount / 7, status, id), format('{:.1f} {}', amount / 7, status) FROM orders
SELECT list_transform([1, 2], lambda amount: round(amount * 1.55)), [x * 2 FOR x IN [id] IF x > 1] FROM orders
SELECT 'it''s; DROP TABLE orders', $$x'y$$, 'é' AS "a""b", 1 AS "delete", - -amount, 1_000.5, 1e3, .5 FROM orders
SELECT extract(year FROM day), substring(product FROM 2 FOR 2), trim(LEADING 'K' FROM product), day AT TIME ZONE 'UTC' FROM orders
SELECT {'a': amount}.a, ([1, 2, 3])[2:], MAP {'a': 1}['a'], '{"a": 1}'::JSON ->> 'a', ARRAY(SELECT 1) FROM orders
SELECT id FROM orders WHERE region = 'Nowhere' OR region IN ('Atlantis') OR region > 'S' OR status ILIKE 'P%'
SELECT * FROM orders ORDER BY id LIMIT (SELECT 2) OFFSET 1 -- a comment
SELECT * FROM orders ORDER BY id OFFSET 20;
(SELECT id FROM orders ORDER BY id DESC LIMIT 5) ORDER BY id LIMIT 2
