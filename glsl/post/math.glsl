// OPERATION is an index into the node's list. Alpha is left alone, and nothing makes a NaN.
uniform float value;

vec3 operate(vec3 a, vec3 b) {
#if OPERATION == 0
    return a + b;
#elif OPERATION == 1
    return a - b;
#elif OPERATION == 2
    return a * b;
#elif OPERATION == 3
    return mix(a / b, vec3(0), equal(b, vec3(0)));
#elif OPERATION == 4
    return mix(vec3(0), pow(a, b), greaterThan(a, vec3(0)));
#elif OPERATION == 5
    return min(a, b);
#elif OPERATION == 6
    return max(a, b);
#elif OPERATION == 7
    return vec3(greaterThan(a, b));
#elif OPERATION == 8
    return mix(mod(a, b), vec3(0), equal(b, vec3(0)));
#elif OPERATION == 9
    return abs(a);
#elif OPERATION == 10
    return sin(a);
#elif OPERATION == 11
    return 1.0 - a;
#else
    return clamp(a, 0.0, 1.0);
#endif
}

#if TWO_IMAGES
vec4 pixel(vec4 a, vec4 b) { return vec4(clamp(operate(a.rgb, b.rgb), -3e38, 3e38), a.a); }
#else
vec4 pixel(vec4 a) { return vec4(clamp(operate(a.rgb, vec3(value)), -3e38, 3e38), a.a); }
#endif
