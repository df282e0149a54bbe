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
	if (newline) {
		start = newline + 1;
	}

	size_t length = strlen(start);

	while (strchr("\r\n", start[length - 1])) {
		length--;
	}
	return arena_strndup(arena, start, length);
}

bool names_bourne_shell(struct words words)
{
	for (size_t i = 0; i < words.count; i++) {
		if (text_listed("sh bash dash ksh zsh", words.items[i])) {
			return true;
		}
	}
	return false;
}

const char *replace_each(const char *text, const char *const (*pairs)[2], size_t count,
			 struct arena *arena)
{
	struct buf out = {0};

	while (text && *text) {
		size_t i = 0;

		while (i < count && !text_after(text, pairs[i][0])) {
			i++;
		}
		if (i < count) {
			buf_add(&out, pairs[i][1]);
			text += strlen(pairs[i][0]);
		} else {
			buf_add_char(&out, *text++);
		}
	}
	return text ? buf_finish(&out, arena) : NULL;
}

const char *replace_one(const char *text, const char *old, const char *new, struct arena *arena)
{
	return replace_each(text, &(const char *const[2]){old, new}, 1, arena);
}
