uniform vec4 value;

vec4 pixel() { return value; }
