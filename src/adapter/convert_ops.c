#include "adapter/convert_ops.h"

#include "base/text.h"

#include <string.h>

void cargo_lose(struct cargo *cargo, const char *what, const char *why)
{
	for (size_t i = 0; i < cargo->loss_count; i++) {
		if (text_equal(cargo->losses[i].what, what)) {
			return;
		}
	}
	*ARENA_PUSH(cargo->arena, cargo->losses, cargo->loss_count) = (struct loss){what, why};
}

void cargo_change(struct cargo *cargo, const char *what, const char *why)
{
	cargo_lose(cargo, what, why);
	cargo->changes_job = true;
}

void cargo_note(struct cargo *cargo, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_add_unique(&cargo->notes, cargo->arena, arena_vprintf(cargo->arena, format, args));
	va_end(args);
}

const char *cargo_take_native(struct cargo *cargo, const char *key)
{
	struct native all = cargo->request.native, *rest = &cargo->request.native;
	const char *value = NULL;

	*rest = (struct native){0};
	for (size_t i = 0; i < all.count; i++) {
		if (text_equal(all.items[i].key, key) ||
		    (*key != '-' && text_equal_nocase(all.items[i].key, key))) {
			value = text_or(all.items[i].value, "");
		} else {
			*ARENA_PUSH(cargo->arena, rest->items, rest->count) = all.items[i];
		}
	}
	return value;
}

void cargo_prepend(struct cargo *cargo, const char *line)
{
	cargo->request.body =
		arena_printf(cargo->arena, "%s\n%s", line, text_or(cargo->request.body, ""));
}

size_t count_marked_lines(const char *text, const char *mark)
{
	size_t count = 0;

	for (const char *line = text; *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\n");
		count += text_after(line, mark) != NULL;
	}
	return count;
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
