# The PostgreSQL store's schema is compiled in, as the list of its bytes.
POSTGRESQL_SQL := $(patsubst %,runtime/durable/postgresql/sql/%.sql,\
	tables transaction keys insert end admit claim turn inspect)
POSTGRESQL_SCHEMA := $(COMPILED)/obj/sql/postgresql_schema.inc

$(POSTGRESQL_SCHEMA): $(POSTGRESQL_SQL)
	@mkdir -p $(@D)
	awk 'FNR == 1 && NR > 1 { print "" } 1' $^ | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

$(call objects,runtime/durable/postgresql/schema.c): $(POSTGRESQL_SCHEMA)
DURABLE_FLAGS += -I$(dir $(POSTGRESQL_SCHEMA))
LINT_NEEDS += $(POSTGRESQL_SCHEMA)
