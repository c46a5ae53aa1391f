Vector3 force
Vector3 torque
