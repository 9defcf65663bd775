#include "crawler/formats/shape.h"

#include "crawler/formats/format.h"

#define MAX_HARMLESS_NOTES 200

static void clear_note(gpointer note)
{
    g_free(((SkepNote *)note)->text);
}

SkepNotes *skep_notes_new(void)
{
    SkepNotes *notes = g_array_new(false, false, sizeof(SkepNote));
    g_array_set_clear_func(notes, clear_note);
    return notes;
}

void skep_notes_add(SkepNotes *notes, SkepEngines fails, SkepEngines misreads, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    bool spare = !fails && !misreads && notes->len >= MAX_HARMLESS_NOTES;
    g_autofree char *text =
        g_utf8_make_valid(spare ? "further warnings that stop no engine from reading it are left out" : raw, -1);
    for (unsigned i = 0; i < notes->len; i++) {
        if (g_str_equal(skep_note_at(notes, i)->text, text))
            return;
    }
    SkepNote note = {g_steal_pointer(&text), fails, misreads};
    g_array_append_val(notes, note);
}

SkepShape *skep_shape_new(const SkepFormat *format, SkepType *schema)
{
    SkepShape *shape = g_atomic_rc_box_new0(SkepShape);
    *shape = (SkepShape){.format = format, .schema = schema, .details = json_object(), .notes = skep_notes_new()};
    return shape;
}

SkepShape *skep_shape_ref(SkepShape *shape)
{
    return g_atomic_rc_box_acquire(shape);
}

static void clear_shape(gpointer data)
{
    SkepShape *shape = data;
    skep_type_free(shape->schema);
    json_decref(shape->details);
    g_array_unref(shape->notes);
}

void skep_shape_unref(SkepShape *shape)
{
    g_atomic_rc_box_release_full(shape, clear_shape);
}

json_t *skep_shape_to_json(const SkepShape *shape)
{
    json_t *notes = json_array();
    for (unsigned i = 0; i < shape->notes->len; i++) {
        const SkepNote *note = skep_note_at(shape->notes, i);
        json_array_append_new(notes, json_pack("[s,i,i]", note->text, note->fails, note->misreads));
    }
    return json_pack("[s?,o,b,s?,O,o,i]", shape->format ? shape->format->name : NULL, skep_type_to_json(shape->schema),
                     shape->names_made_up, shape->compression, shape->details, notes, shape->fault);
}

SkepShape *skep_shape_from_json(const json_t *json)
{
    json_t *format_name, *schema_json, *compression, *details, *notes;
    int names_made_up, fault;
    if (json_unpack((json_t *)json, "[o,o,b,o,o,o,i!]", &format_name, &schema_json, &names_made_up, &compression,
                    &details, &notes, &fault) != 0)
        return NULL;
    const SkepFormat *format = json_is_string(format_name) ? skep_format_find(json_string_value(format_name)) : NULL;
    SkepType *schema = format || fault ? skep_type_from_json(schema_json) : NULL;
    if (!schema)
        return NULL;

    g_autoptr(SkepShape) shape = skep_shape_new(format, schema);
    shape->names_made_up = names_made_up;
    shape->compression = g_intern_string(json_string_value(compression));
    shape->fault = fault;
    json_object_update(shape->details, details);
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *text;
        int fails, misreads;
        if (json_unpack(json_array_get(notes, i), "[s,i,i]", &text, &fails, &misreads) != 0)
            return NULL;
        skep_notes_add(shape->notes, fails, misreads, "%s", text);
    }
    return g_steal_pointer(&shape);
}
