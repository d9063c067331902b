-- 10 categories, 300 sub-categories and their labels. Every seventh sub-category has none.
CREATE TABLE category (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES category);
CREATE TABLE label (category INTEGER NOT NULL REFERENCES category, name TEXT NOT NULL);

WITH RECURSIVE number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 310)
INSERT INTO category SELECT n, CASE WHEN n > 10 THEN n % 10 + 1 END FROM number;

WITH word(step, name) AS (VALUES (1, 'stocked'), (2, 'new'), (3, 'sale'), (5, 'organic'))
INSERT INTO label SELECT id, name FROM category, word
WHERE parent IS NOT NULL AND id % 7 <> 0 AND id % step = 0;
