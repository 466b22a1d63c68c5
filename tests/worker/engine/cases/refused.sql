-- Writes, however they are wrapped
DELETE FROM orders WHERE id = 1
CREATE TABLE kept AS FROM orders
WITH gone AS (DELETE FROM orders RETURNING id) SELECT 1
SELECT (WITH changed AS (UPDATE orders SET id = 0 RETURNING id) SELECT max(id) FROM changed)
COPY (FROM orders) TO 'copied.csv'
SET threads = 1
EXPLAIN ANALYZE SELECT 1
SELECT 1; SELECT 2
/* only a comment */

-- Files
FROM 'notes.csv'
FROM orders.csv
FROM orders JOIN read_parquet('notes.parquet') USING (id)
SELECT id FROM orders ORDER BY (SELECT count(*) FROM read_json('notes.json'))
SELECT list_transform([1], lambda x: x) FROM orders WHERE id IN (FROM 'notes.csv')
SELECT * REPLACE ((FROM 'notes.csv') AS id) FROM orders
SELECT sum(id) FILTER (EXISTS (FROM 'notes.csv')) OVER () FROM orders
UNPIVOT 'notes.csv' ON a
WITH unused AS (FROM 'notes.csv') FROM orders
SUMMARIZE 'notes.csv'

-- The catalog, also behind a CTE of the same name
FROM duckdb_views
FROM system.main.duckdb_tables
FROM duckdb_settings()
SHOW TABLES
SHOW threads
WITH duckdb_views AS (FROM duckdb_views) FROM duckdb_views
WITH RECURSIVE duckdb_views AS (SELECT 1 FROM duckdb_views UNION SELECT 1) FROM duckdb_views
FROM (WITH duckdb_views AS (SELECT 1) SELECT 2), duckdb_views
WITH "ducKdb_views" AS (SELECT 1) FROM duckdb_views
FROM query('SELECT 1')

-- Functions that reach outside
SELECT CURRENT_SETTING('threads')
SELECT 'threads'.current_setting()
SELECT main.current_database()
SELECT list_transform(['x'], lambda name: getvariable(name))
SELECT nextval('s')
SELECT sleep_ms(1)
SELECT json_serialize_sql('SELECT 1')
SELECT count(DISTINCT user) FROM orders
SELECT id FROM orders WHERE id = ?
