#include "adapter/convert_ops.h"

#include "base/text.h"

#include <string.h>

void converted_omit(struct converted_job *converted, const char *what, const char *why)
{
	if (FIND_BY(converted->omissions, converted->omission_count, what, what)) {
		return;
	}
	*ARENA_PUSH(converted->arena, converted->omissions, converted->omission_count) =
		(struct omission){what, why};
}

void converted_change(struct converted_job *converted, const char *what, const char *why)
{
	converted_omit(converted, what, why);
	converted->changes_job = true;
}

void converted_note(struct converted_job *converted, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_add_unique(&converted->notes, converted->arena,
			 arena_vprintf(converted->arena, format, args));
	va_end(args);
}

const char *converted_remove_native(struct converted_job *converted, const char *key)
{
	struct native all = converted->request.native, *rest = &converted->request.native;
	const char *value = NULL;

	*rest = (struct native){0};
	for (size_t i = 0; i < all.count; i++) {
		if (text_equal(all.items[i].key, key) ||
		    (*key != '-' && text_equal_nocase(all.items[i].key, key))) {
			value = text_or(all.items[i].value, "");
		} else {
			*ARENA_PUSH(converted->arena, rest->items, rest->count) = all.items[i];
		}
	}
	return value;
}

void converted_prepend(struct converted_job *converted, const char *line)
{
	converted->request.body = arena_printf(converted->arena, "%s\n%s", line,
					       text_or(converted->request.body, ""));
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
