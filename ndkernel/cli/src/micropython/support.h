/*
 * Turns Python's objects into a kernel's arguments.
 *
 * No Python code runs from the time that the first pointer is taken until the kernel returns, since
 * it could resize a buffer. So only built-in types are accepted, and none of their subclasses.
 */

/* A module need not have a kernel that uses each of these. */
#define NDK_FUNCTION static __attribute__((unused))
#define NDK_NEVER_RETURNS NDK_FUNCTION __attribute__((noreturn))

enum { NDK_MESSAGE_BYTES = 256, NDK_MOST_AXES = 4 };
enum { NDK_SCALAR, NDK_INPUT, NDK_OUTPUT };

typedef struct {
    const char *name;
    uint8_t dtype, kind;
} ndk_parameter;

typedef struct {
    const char *kernel;
    const ndk_parameter *parameter;
    mp_obj_t object;
    union {
        ndkernel_descriptor array;
        uint64_t bits;
        float f32;
        double f64;
    } as;
} ndk_argument;

/* The values of `image.GRAYSCALE` and `image.RGB565`, which differ between OpenMV's releases. */
typedef struct {
    mp_obj_t gray, rgb565;
} ndk_formats;

/* Errors */

NDK_FUNCTION mp_obj_t ndk_str(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return mp_obj_new_str(text, length);
}

NDK_NEVER_RETURNS void ndk_raise(bool is_type_error, mp_obj_t message) {
    mp_raise_type_arg(is_type_error ? &mp_type_TypeError : &mp_type_ValueError, message);
}

/* `cause` may have a `{}` for each of `first` and `second`. */
NDK_NEVER_RETURNS void ndk_refuse(const ndk_argument *at, bool is_type_error, const char *cause,
                                  mp_obj_t first, mp_obj_t second) {
    const char *place = at->parameter ? "kernel `{}`, operand `{}`: " : "kernel `{}`{}: ";
    mp_obj_t text = mp_binary_op(MP_BINARY_OP_ADD, ndk_str(place), ndk_str(cause));
    mp_obj_t name = ndk_str(at->parameter ? at->parameter->name : "");
    mp_obj_t values[4] = {ndk_str(at->kernel), name, first, second};
    ndk_raise(is_type_error,
              mp_call_function_n_kw(mp_load_attr(text, MP_QSTR_format), 4, 0, values));
}

/* `cause` may have a `{}` for the name of the object's type. */
NDK_NEVER_RETURNS void ndk_refuse_type(const ndk_argument *at, const char *cause, mp_obj_t object) {
    ndk_refuse(at, true, cause, MP_OBJ_NEW_QSTR(mp_obj_get_type(object)->name), mp_const_none);
}

NDK_NEVER_RETURNS void ndk_refuse_value(const ndk_argument *at, const char *cause) {
    ndk_refuse(at, false, cause, mp_const_none, mp_const_none);
}

NDK_FUNCTION void ndk_check(int code, const char *message) {
    if (code != NDKERNEL_OK) ndk_raise(code == NDKERNEL_DTYPE, ndk_str(message));
}

/* Scalars. A native module can pass MicroPython one word at a time, so 64 bits go in two halves. */

NDK_FUNCTION mp_obj_t ndk_joined(mp_obj_t high, uint32_t low) {
    high = mp_binary_op(MP_BINARY_OP_LSHIFT, high, MP_OBJ_NEW_SMALL_INT(32));
    return mp_binary_op(MP_BINARY_OP_ADD, high, mp_obj_new_int_from_uint(low));
}

NDK_FUNCTION mp_obj_t ndk_from_unsigned(uint64_t value) {
    if (value == (mp_uint_t)value) return mp_obj_new_int_from_uint((mp_uint_t)value);
    return ndk_joined(mp_obj_new_int_from_uint((uint32_t)(value >> 32)), (uint32_t)value);
}

NDK_FUNCTION mp_obj_t ndk_from_signed(int64_t value) {
    if (value == (mp_int_t)value) return mp_obj_new_int((mp_int_t)value);
    return ndk_joined(mp_obj_new_int((int32_t)(value >> 32)), (uint32_t)value);
}

NDK_FUNCTION bool ndk_is_like(mp_obj_t object, mp_obj_t example) {
    return mp_obj_get_type(object) == mp_obj_get_type(example);
}

NDK_FUNCTION bool ndk_is_integer(mp_obj_t object) {
    return ndk_is_like(object, MP_OBJ_NEW_SMALL_INT(0)) || ndk_is_like(object, mp_const_true);
}

NDK_FUNCTION bool ndk_equal(mp_obj_t a, mp_obj_t b) {
    return mp_binary_op(MP_BINARY_OP_EQUAL, a, b) == mp_const_true;
}

NDK_FUNCTION void ndk_integer(ndk_argument *at) {
    mp_obj_t object = at->object;
    if (!ndk_is_integer(object)) ndk_refuse_type(at, "expected an int, found {}", object);
    if (ndk_is_like(object, mp_const_true)) object = MP_OBJ_NEW_SMALL_INT(object == mp_const_true);

    uint8_t dtype = at->parameter->dtype;
    bool is_signed = dtype >= 'a', fits = true;
    uint64_t most =
        dtype == NDKERNEL_BOOL ? 1 : UINT64_MAX >> (64 - 8 * ndkernel_itemsize(dtype) + is_signed);
    int64_t least = is_signed ? -(int64_t)most - 1 : 0;
    if (mp_obj_is_small_int(object)) {
        at->as.bits = (uint64_t)(int64_t)MP_OBJ_SMALL_INT_VALUE(object);
        fits = is_signed || MP_OBJ_SMALL_INT_VALUE(object) >= 0;
    } else {
        mp_obj_t high = mp_binary_op(MP_BINARY_OP_RSHIFT, object, MP_OBJ_NEW_SMALL_INT(32));
        at->as.bits = (uint64_t)mp_obj_get_int_truncated(high) << 32
                      | (uint32_t)mp_obj_get_int_truncated(object);
        fits = ndk_equal(object, is_signed ? ndk_from_signed((int64_t)at->as.bits)
                                           : ndk_from_unsigned(at->as.bits));
    }
    bool is_negative = is_signed && (int64_t)at->as.bits < 0;
    if (!fits || (is_negative ? (int64_t)at->as.bits < least : at->as.bits > most)) {
        ndk_refuse(at, false, "expected an int from {} to {}", ndk_from_signed(least),
                   ndk_from_unsigned(most));
    }
}

NDK_FUNCTION void ndk_float(ndk_argument *at) {
#if MICROPY_PY_BUILTINS_FLOAT
    if (!ndk_is_integer(at->object) && !ndk_is_like(at->object, mp_obj_new_float_from_f(0))) {
        ndk_refuse_type(at, "expected a float, found {}", at->object);
    }
    if (at->parameter->dtype == NDKERNEL_F64) {
        at->as.f64 = mp_obj_get_float_to_d(at->object);
        return;
    }
    at->as.f32 = mp_obj_get_float_to_f(at->object);
    if (__builtin_isinf(at->as.f32)
        && !ndk_equal(mp_obj_new_float_from_f(at->as.f32), at->object)) {
        ndk_refuse_value(at, "the value is too large for an f32");
    }
#else
    ndk_refuse_value(at, "this firmware has no floats");
#endif
}

/* Arrays */

/* Python code can give that name to a class or a namedtuple, but cannot give one its own buffer. */
NDK_FUNCTION bool ndk_is_built_in(mp_obj_t object, qstr name) {
    const mp_obj_type_t *type = mp_obj_get_type(object);
    return type->name == name && MP_OBJ_TYPE_HAS_SLOT(type, buffer)
           && !(type->flags & MP_TYPE_FLAG_INSTANCE_TYPE);
}

/* ulab's `ndarray_obj_t`. The arrays after `len` have `ULAB_MAX_DIMS` entries, filled from the end.
 */
typedef struct {
    mp_obj_base_t base;
    uint8_t dtype, itemsize, boolean, ndim;
    size_t len;
    size_t shape[];
    /* int32_t strides[]; void *array; */
} ndk_ndarray;

NDK_FUNCTION const int32_t *ndk_strides(const ndk_ndarray *array, size_t axes) {
    return (const int32_t *)(array->shape + axes);
}

NDK_FUNCTION void *ndk_elements(const ndk_ndarray *array, size_t axes) {
    uintptr_t end = (uintptr_t)(ndk_strides(array, axes) + axes);
    return *(void *const *)((end + sizeof(void *) - 1) & -sizeof(void *));
}

/* `ULAB_MAX_DIMS`, once it is known. A native module's variables cannot be static. */
#if MICROPY_ENABLE_DYNRUNTIME
uint8_t ndk_ulab_axes;
#else
static uint8_t ndk_ulab_axes;
#endif

/* Finds this firmware's layout by making an array, and looking for the fields that it must have. */
NDK_FUNCTION size_t ndk_probe_ulab(const ndk_argument *at, const mp_obj_type_t *type) {
    mp_obj_t zero = MP_OBJ_NEW_SMALL_INT(0), zeros[3] = {zero, zero, zero};
    mp_obj_t values = mp_obj_new_tuple(3, zeros);
    mp_obj_t object = mp_call_function_n_kw(MP_OBJ_FROM_PTR(type), 1, 0, &values);
    const ndk_ndarray *probe = MP_OBJ_TO_PTR(object);
    mp_buffer_info_t buffer;
    if (mp_obj_get_type(object) == type && mp_get_buffer(object, &buffer, MP_BUFFER_READ)
        && probe->dtype == buffer.typecode && 3u * probe->itemsize == buffer.len && probe->ndim == 1
        && probe->len == 3) {
        for (size_t axes = 1; axes <= NDK_MOST_AXES; axes++) {
            if (probe->shape[axes - 1] == 3 && ndk_strides(probe, axes)[axes - 1] == probe->itemsize
                && ndk_elements(probe, axes) == buffer.buf) {
                return axes;
            }
        }
    }
    ndk_refuse_type(at, "this firmware's {} is not laid out as ulab's is", object);
}

/* Not through its buffer, which for a mirrored array runs past the end of the elements. */
NDK_FUNCTION ndkernel_descriptor ndk_from_ndarray(const ndk_argument *at, mp_obj_t object) {
    if (ndk_ulab_axes == 0) ndk_ulab_axes = (uint8_t)ndk_probe_ulab(at, mp_obj_get_type(object));
    const ndk_ndarray *array = MP_OBJ_TO_PTR(object);
    size_t axes = ndk_ulab_axes;
    if (array->ndim == 0 || array->ndim > axes)
        ndk_refuse_value(at, "the array has no axis, or too many");
    if (array->dtype == 'c') ndk_refuse_type(at, "no kernel takes a complex {}", object);
    uint8_t dtype = array->boolean ? NDKERNEL_BOOL : array->dtype;
    size_t first = axes - array->ndim;
    ndkernel_descriptor result =
        ndkernel_packed(ndk_elements(array, axes), dtype, array->ndim, array->shape + first);
    for (size_t axis = 0; axis < array->ndim; axis++)
        result.strides[axis] = ndk_strides(array, axes)[first + axis];
    return result;
}

NDK_FUNCTION ndkernel_descriptor ndk_from_buffer(const ndk_argument *at, mp_obj_t object) {
    const mp_obj_type_t *type = mp_obj_get_type(object);
    mp_buffer_info_t buffer = {.typecode = 'B'};
    if (type == &mp_type_str || (type->flags & MP_TYPE_FLAG_INSTANCE_TYPE)
        || !mp_get_buffer(object, &buffer, MP_BUFFER_READ)) {
        ndk_refuse_type(
            at,
            "expected an ndarray, an Image, a built-in buffer or a (buffer, shape) pair, found {}",
            object);
    }
    if (at->parameter->kind == NDK_OUTPUT && !mp_get_buffer(object, &buffer, MP_BUFFER_WRITE)) {
        ndk_refuse_type(at, "the kernel writes to it, but this {} is read-only", object);
    }
    /* 1 is the code of a bytearray. */
    uint8_t dtype = (uint8_t)buffer.typecode;
    if (dtype == 1) dtype = NDKERNEL_U8;
    if (dtype == 'l') dtype = sizeof(long) == 8 ? NDKERNEL_I64 : NDKERNEL_I32;
    if (dtype == 'L') dtype = sizeof(long) == 8 ? NDKERNEL_U64 : NDKERNEL_U32;
    if (dtype != NDKERNEL_U8 && dtype != NDKERNEL_I8 && ndkernel_itemsize(dtype) == 1) {
        ndk_refuse_type(at, "this {} does not hold numbers", object);
    }
    /* By shifts, since a core may have no instruction to divide. */
    return ndkernel_vector(buffer.buf, dtype,
                           buffer.len >> __builtin_ctz((unsigned)ndkernel_itemsize(dtype)));
}

/* The bytes of an array of this shape, or SIZE_MAX if that overflows. */
NDK_FUNCTION size_t ndk_bytes(const ndkernel_descriptor *array) {
    size_t bytes = ndkernel_itemsize(array->dtype);
    for (size_t axis = 0; axis < array->ndim; axis++) {
        if (__builtin_mul_overflow(bytes, array->shape[axis], &bytes)) return SIZE_MAX;
    }
    return bytes;
}

/* The packed elements of `flat` as an array of `dtype`, whose lengths are `ndim` Python ints. */
NDK_FUNCTION ndkernel_descriptor ndk_shaped(const ndk_argument *at, ndkernel_descriptor flat,
                                            uint8_t dtype, size_t ndim, const mp_obj_t *lengths) {
    size_t shape[NDK_MOST_AXES];
    if (ndim == 0 || ndim > NDK_MOST_AXES) ndk_refuse_value(at, "a shape has 1 to 4 lengths");
    for (size_t axis = 0; axis < ndim; axis++) {
        if (!ndk_is_like(lengths[axis], MP_OBJ_NEW_SMALL_INT(0))) {
            ndk_refuse_type(at, "expected an int in the shape, found {}", lengths[axis]);
        }
        if (!mp_obj_is_small_int(lengths[axis]) || MP_OBJ_SMALL_INT_VALUE(lengths[axis]) < 0) {
            ndk_refuse(at, false, "an axis cannot have a length of {}", lengths[axis],
                       mp_const_none);
        }
        shape[axis] = (size_t)MP_OBJ_SMALL_INT_VALUE(lengths[axis]);
    }
    ndkernel_descriptor result = ndkernel_packed(flat.data, dtype, (uint8_t)ndim, shape);
    size_t needed = ndk_bytes(&result), found = ndk_bytes(&flat);
    if (needed == SIZE_MAX) ndk_refuse_value(at, "the shape is too large to address");
    if (needed != found) {
        ndk_refuse(at, false, "the shape needs {} bytes, but the buffer has {}",
                   ndk_from_unsigned(needed), ndk_from_unsigned(found));
    }
    return result;
}

NDK_FUNCTION mp_obj_t ndk_call_method(mp_obj_t object, qstr name) {
    return mp_call_function_n_kw(mp_load_attr(object, name), 0, 0, NULL);
}

/* An Image's own buffer is read-only, and its `bytearray()` is the same memory. */
NDK_FUNCTION ndkernel_descriptor ndk_from_image(const ndk_argument *at, mp_obj_t image,
                                                const ndk_formats *formats) {
    mp_obj_t format = ndk_call_method(image, MP_QSTR_format);
    if (format != formats->gray && format != formats->rgb565) {
        ndk_refuse_type(
            at, "an {} must be GRAYSCALE or RGB565: pass any other as (image.bytearray(), shape)",
            image);
    }
    mp_obj_t shape[2] = {ndk_call_method(image, MP_QSTR_height),
                         ndk_call_method(image, MP_QSTR_width)};
    ndkernel_descriptor bytes = ndk_from_buffer(at, ndk_call_method(image, MP_QSTR_bytearray));
    return ndk_shaped(at, bytes, format == formats->gray ? NDKERNEL_U8 : NDKERNEL_U16, 2, shape);
}

/* Bytes in a pair are raw memory, and take the kernel's type. Any other buffer keeps its own. */
NDK_FUNCTION ndkernel_descriptor ndk_from_pair(const ndk_argument *at, const mp_obj_tuple_t *pair) {
    if (pair->len != 2)
        ndk_refuse_type(at, "expected a (buffer, shape) pair, found another {}", at->object);
    mp_obj_t buffer = pair->items[0], shape = pair->items[1], *lengths = NULL;
    if (ndk_is_built_in(buffer, MP_QSTR_ndarray) || ndk_is_built_in(buffer, MP_QSTR_Image)) {
        ndk_refuse_type(at, "an {} has a shape of its own: pass it alone", buffer);
    }
    ndkernel_descriptor flat = ndk_from_buffer(at, buffer);
    if (!ndk_is_like(shape, at->object) && mp_obj_get_type(shape) != &mp_type_list) {
        ndk_refuse_type(at, "expected a tuple as the shape, found {}", shape);
    }
    size_t ndim = 0;
    mp_obj_get_array(shape, &ndim, &lengths);
    return ndk_shaped(at, flat, flat.dtype == NDKERNEL_U8 ? at->parameter->dtype : flat.dtype, ndim,
                      lengths);
}

NDK_FUNCTION void ndk_array(ndk_argument *at, const ndk_formats *formats) {
    ndkernel_descriptor *array = &at->as.array;
    if (ndk_is_built_in(at->object, MP_QSTR_ndarray)) {
        *array = ndk_from_ndarray(at, at->object);
    } else if (ndk_is_built_in(at->object, MP_QSTR_Image)) {
        *array = ndk_from_image(at, at->object, formats);
    } else if (mp_obj_get_type(at->object) == &mp_type_tuple) {
        *array = ndk_from_pair(at, MP_OBJ_TO_PTR(at->object));
    } else {
        *array = ndk_from_buffer(at, at->object);
        /* No buffer has a type for bools. */
        if (array->dtype == NDKERNEL_U8 && at->parameter->dtype == NDKERNEL_BOOL)
            array->dtype = NDKERNEL_BOOL;
    }
    /* An empty buffer has a null pointer, and a kernel needs an aligned one that it never follows.
     */
    for (size_t axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] == 0) array->data = (void *)sizeof(uint64_t);
    }
}

/* A call */

NDK_FUNCTION bool ndk_is_named(mp_obj_t key, const char *name) {
    size_t length = 0, at = 0;
    const char *text = mp_obj_str_get_data(key, &length);
    while (at < length && name[at] != 0 && name[at] == text[at]) at++;
    return at == length && name[at] == 0;
}

/* Gives each of `given` its object, by position or by keyword. */
NDK_FUNCTION void ndk_bind(size_t wanted, ndk_argument *given, size_t count,
                           const mp_obj_t *objects, const mp_map_t *keywords) {
    const ndk_argument call = {.kernel = given->kernel};
    if (count > wanted) {
        ndk_refuse(&call, true, "expected {} arguments, found {}", ndk_from_unsigned(wanted),
                   ndk_from_unsigned(count));
    }
    for (size_t at = 0; at < count; at++) given[at].object = objects[at];
    for (const mp_map_elem_t *entry = keywords->table; entry != keywords->table + keywords->used;
         entry++) {
        ndk_argument *own = given;
        while (own != given + wanted && !ndk_is_named(entry->key, own->parameter->name)) own++;
        if (own == given + wanted)
            ndk_refuse(&call, true, "it has no parameter `{}`", entry->key, mp_const_none);
        if (own->object != MP_OBJ_NULL) ndk_refuse_type(own, "it is given twice", own->object);
        own->object = entry->value;
    }
    for (size_t at = count; at < wanted; at++) {
        if (given[at].object == MP_OBJ_NULL)
            ndk_refuse_type(&given[at], "it is missing", mp_const_none);
    }
}

/* Fills `given` for each of `parameters`, or raises. The kernel's C function checks the rest. */
NDK_FUNCTION void ndk_convert(const char *kernel, size_t wanted, const ndk_parameter *parameters,
                              ndk_argument *given, size_t count, const mp_obj_t *objects,
                              const mp_map_t *keywords) {
    for (size_t at = 0; at < wanted; at++) {
        given[at].kernel = kernel;
        given[at].parameter = &parameters[at];
        given[at].object = MP_OBJ_NULL;
    }
    ndk_bind(wanted, given, count, objects, keywords);

    /* An import may run Python code, so it comes first. */
    ndk_formats formats = {MP_OBJ_NULL, MP_OBJ_NULL};
    for (size_t at = 0; at < wanted; at++) {
        if (formats.gray == MP_OBJ_NULL && ndk_is_built_in(given[at].object, MP_QSTR_Image)) {
            mp_obj_t module = mp_import_name(MP_QSTR_image, mp_const_none, MP_OBJ_NEW_SMALL_INT(0));
            formats.gray = mp_load_attr(module, MP_QSTR_GRAYSCALE);
            formats.rgb565 = mp_load_attr(module, MP_QSTR_RGB565);
        }
    }
    for (ndk_argument *at = given; at != given + wanted; at++) {
        uint8_t dtype = at->parameter->dtype;
        if (at->parameter->kind != NDK_SCALAR) {
            ndk_array(at, &formats);
        } else if (dtype == NDKERNEL_F32 || dtype == NDKERNEL_F64) {
            ndk_float(at);
        } else {
            ndk_integer(at);
        }
    }
}
