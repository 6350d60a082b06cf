/*
 * Stand-ins for ulab's `ndarray` and OpenMV's `Image`, which no package registry has.
 *
 * The ndarray has ulab's fields, with room for AXES axes, and like ulab's it exports a buffer that
 * takes no notice of a mirror. The Image has OpenMV's methods, and its read-only buffer.
 */
#include "py/dynruntime.h"

enum { GRAYSCALE = 0x08020001, RGB565 = 0x0c030002, JPEG = 0x01060000 };

typedef struct {
    mp_obj_base_t base;
    uint8_t dtype, itemsize, boolean, ndim;
    size_t len, shape[AXES];
    int32_t strides[AXES];
    void *array, *origin;
} ndarray;

typedef struct {
    mp_obj_base_t base;
    mp_obj_t width, height, format, bytes;
} image;

mp_obj_full_type_t ndarray_type, image_type;

static ndarray *new_ndarray(uint8_t dtype, size_t itemsize, void *origin) {
    ndarray *self = mp_obj_malloc(ndarray, (mp_obj_type_t *)&ndarray_type);
    for (size_t axis = 0; axis < AXES; axis++) self->shape[axis] = self->strides[axis] = 0;
    self->boolean = dtype == '?';
    self->dtype = self->boolean ? 'B' : dtype;
    self->itemsize = itemsize;
    self->ndim = self->len = 1;
    self->array = self->origin = origin;
    return self;
}

/* ndarray(values) is a vector of floats. Nothing here reads them. */
static mp_obj_t make_ndarray(const mp_obj_type_t *type, size_t count, size_t n_kw,
                             const mp_obj_t *args) {
    size_t length = mp_obj_get_int(mp_obj_len(args[0]));
    ndarray *self = new_ndarray('f', sizeof(float), m_new(float, length));
    self->len = self->shape[AXES - 1] = length;
    self->strides[AXES - 1] = sizeof(float);
    return self;
}

/* view(buffer, dtype, itemsize, offset, shape, strides) is what slicing gives in ulab. */
static mp_obj_t view(size_t count, const mp_obj_t *args) {
    mp_buffer_info_t buffer;
    mp_get_buffer_raise(args[0], &buffer, MP_BUFFER_RW);
    ndarray *self =
        new_ndarray(*(char *)mp_obj_str_get_str(args[1]), mp_obj_get_int(args[2]), buffer.buf);
    self->array = (char *)buffer.buf + (mp_int_t)mp_obj_get_int(args[3]);
    const mp_obj_tuple_t *shape = args[4], *strides = args[5];
    self->ndim = shape->len;
    for (size_t axis = 0; axis < shape->len; axis++) {
        self->len *= self->shape[AXES - shape->len + axis] = mp_obj_get_int(shape->items[axis]);
        self->strides[AXES - shape->len + axis] = mp_obj_get_int(strides->items[axis]);
    }
    return self;
}
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(view_object, 6, 6, view);

static mp_int_t ndarray_buffer(mp_obj_t object, mp_buffer_info_t *buffer, mp_uint_t flags) {
    const ndarray *self = object;
    buffer->buf = self->array;
    buffer->len = self->len * self->itemsize;
    buffer->typecode = self->dtype;
    return 0;
}

/* Image(width, height, format, bytearray) */
static mp_obj_t make_image(const mp_obj_type_t *type, size_t count, size_t n_kw,
                           const mp_obj_t *args) {
    image *self = mp_obj_malloc(image, type);
    self->width = args[0], self->height = args[1], self->format = args[2], self->bytes = args[3];
    return self;
}

static mp_int_t image_buffer(mp_obj_t self, mp_buffer_info_t *buffer, mp_uint_t flags) {
    bool is_lent = flags == MP_BUFFER_READ && mp_get_buffer(((image *)self)->bytes, buffer, flags);
    buffer->typecode = 'b';
    return !is_lent;
}

static mp_obj_t identity(mp_obj_t field) {
    return field;
}
static MP_DEFINE_CONST_FUN_OBJ_1(identity_object, identity);

/* Each method gives one field. */
static void image_method(mp_obj_t object, qstr name, mp_obj_t *method) {
    const image *self = object;
    if (name == MP_QSTR_width) method[1] = self->width;
    if (name == MP_QSTR_height) method[1] = self->height;
    if (name == MP_QSTR_format) method[1] = self->format;
    if (name == MP_QSTR_bytearray) method[1] = self->bytes;
    if (method[1]) method[0] = MP_OBJ_FROM_PTR(&identity_object);
}

static void add_type(mp_obj_full_type_t *type, qstr name, mp_make_new_fun_t make,
                     mp_buffer_fun_t buffer) {
    type->base.type = &mp_type_type;
    type->name = name;
    MP_OBJ_TYPE_SET_SLOT(type, make_new, make, 0);
    MP_OBJ_TYPE_SET_SLOT(type, buffer, buffer, 1);
    mp_store_global(name, type);
}

mp_obj_t mpy_init(mp_obj_fun_bc_t *self, size_t n_args, size_t n_kw, mp_obj_t *args) {
    MP_DYNRUNTIME_INIT_ENTRY
    add_type(&ndarray_type, MP_QSTR_ndarray, make_ndarray, ndarray_buffer);
    add_type(&image_type, MP_QSTR_Image, make_image, image_buffer);
    MP_OBJ_TYPE_SET_SLOT(&image_type, attr, image_method, 2);
    mp_store_global(MP_QSTR_view, MP_OBJ_FROM_PTR(&view_object));
    mp_store_global(MP_QSTR_GRAYSCALE, MP_OBJ_NEW_SMALL_INT(GRAYSCALE));
    mp_store_global(MP_QSTR_RGB565, MP_OBJ_NEW_SMALL_INT(RGB565));
    mp_store_global(MP_QSTR_JPEG, MP_OBJ_NEW_SMALL_INT(JPEG));
    MP_DYNRUNTIME_INIT_EXIT
}
