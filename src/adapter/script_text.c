#include "adapter/script_text.h"

#include "base/text.h"

#include <string.h>

const struct check_input *input_of_text(const struct facts *facts, const char *text,
					struct arena *arena)
{
	static const struct facts none = {0};
	struct check_input input = {facts ? facts : &none, text, .length = strlen(text)};

	return arena_copy(arena, &input, sizeof input);
}

const char *commands_trimmed(const char *text, struct arena *arena)
{
	const char *start = text_or(text, "");
	size_t blanks = strspn(start, " \t\r\n");
	const char *newline = memrchr(start, '\n', blanks);

	if (!start[blanks]) {
		return NULL;
	}
	start = newline ? newline + 1 : start;

	size_t length = strlen(start);

	while (strchr("\r\n", start[length - 1])) {
		length--;
	}
	return arena_strndup(arena, start, length);
}

const char *input_variable(const struct check_input *input, const char *name)
{
	for (char *const *entry = input->environment; entry && *entry; entry++) {
		const char *rest = text_after(*entry, name);

		if (rest && *rest == '=') {
			return rest + 1;
		}
	}
	return NULL;
}
