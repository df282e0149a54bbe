#include "adapter/rules.h"

int64_t request_processes(const struct request *request)
{
	return request->tasks ? request->tasks
			      : amount_multiply(max64(request->nodes, 1),
						max64(request->tasks_per_node, 1));
}

struct field_words rules_field_words(const struct rules *rules, enum field field)
{
	return rules && rules->fields ? rules->fields[field] : (struct field_words){0};
}

bool rules_have_field(const struct rules *rules, enum field field)
{
	struct field_words words = rules_field_words(rules, field);

	if (field_spec(field)->flags & FIELD_COMMON) {
		return !words.unsupported;
	}
	return words.help || (rules && rules->has_field && rules->has_field(field));
}
