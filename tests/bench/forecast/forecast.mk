# The benchmark of start forecasts; included by tests/tests.mk.

.PHONY: bench-forecast

bench-forecast: $(BUILD)/bench-forecast ## replay the log TRACE=FILE through the forecaster and its baselines
	@$< '$(TRACE)'

$(BUILD)/bench-forecast: $(addprefix $(BUILD)/plain/,$(filter-out src/main.o,$(OBJECTS)) \
		$(patsubst %.c,%.o,$(wildcard tests/bench/forecast/*.c)))
	@$(CC) $(CFLAGS) -o $@ $^ $(LINK) -lm
